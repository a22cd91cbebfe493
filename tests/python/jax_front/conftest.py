import importlib.util

if importlib.util.find_spec("jax"):
    import jax

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 2)
    jax.config.update("jax_enable_x64", True)
else:
    collect_ignore_glob = ["test_*.py"]
