"""Importing this lets threadpoolctl see and limit our threads."""

from threadpoolctl import LibController, register

from logaddexp import _native


class Controller(LibController):  # type: ignore[misc]
    user_api = internal_api = "logaddexp"
    filename_prefixes = ("_native",)
    check_symbols = ("lae_logaddexp",)  # other packages have extensions of that name

    def get_num_threads(self) -> int:
        return _native.num_threads()

    def set_num_threads(self, num_threads: int) -> None:
        _native.suggest_num_threads(num_threads)

    def get_version(self) -> str:
        return _native.version()


register(Controller)
