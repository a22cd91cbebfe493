# shellcheck shell=bash
# Runs programs on AVX-512, which qemu lacks, by booting Linux on a Skylake-X under Bochs.
# Source it after tools/setup.sh.

# on_skylake <work folder> <shell commands> <program> [files that it reads]
# Prints what the commands print, and fails if the last one does. Paths are absolute.
on_skylake() (
  local commands=$2 program=$3 kernel
  need_packages bochs bochs-term seabios vgabios busybox-static isolinux syslinux-common xorriso
  mkdir -p "$1"
  cd "$1" || exit
  shift 3

  if [[ ! -f vmlinuz ]]; then
    say "unpacking Debian's kernel into $PWD"
    as_root apt-get update -qq
    kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ { print $2 }')
    apt-get download -qq "$kernel"
    dpkg-deb --fsys-tarfile "$kernel"_*.deb | tar -x --wildcards './boot/vmlinuz-*'
    mv boot/vmlinuz-* vmlinuz
    rm -r boot "$kernel"_*.deb
  fi

  # Files keep their paths, since the program has those of its libraries and data compiled in.
  rm -rf root disc serial.txt
  mkdir root disc
  ldd "$program" | grep -o '/.* (' | sed 's/ ($//' | xargs -d '\n' cp -L --parents -t root \
    /bin/busybox "$program" "$@"
  cat >root/init <<INIT
#!/bin/busybox sh
$commands
echo "exit status \$?"
/bin/busybox sleep 1 # Lets the serial port drain.
/bin/busybox poweroff -f
INIT
  chmod +x root/init
  (cd root && find . | busybox cpio -o -H newc) >disc/initrd

  cp vmlinuz /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 disc
  # A panic becomes a triple fault, which stops Bochs. Bochs gets the size of the compact XSAVE area
  # wrong, on which Linux turns AVX off, so those formats are hidden. The other options save time.
  echo 'default vmlinuz initrd=initrd console=ttyS0,115200 quiet panic=-1 reboot=triple' \
    'mitigations=off cryptomgr.notests clearcpuid=xsaves,xsavec' >disc/isolinux.cfg
  xorrisofs -quiet -o disc.iso -b isolinux.bin -no-emul-boot -boot-info-table disc

  # Bochs's own BIOS hangs on reading the disc. The term display needs neither X nor a port.
  cat >bochsrc <<RC
cpu: model=corei7_skylake_x, ips=20000000, reset_on_triple_fault=0
megs: 512
romimage: file=/usr/share/seabios/bios.bin
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=serial.txt
display_library: term
sound: driver=dummy
panic: action=fatal
log: bochs.log
RC
  say "starting Bochs; $PWD/serial.txt shows the progress"
  # Debian's Bochs starts in its debugger, and counts powering off as a failure.
  echo continue | TERM=vt100 timeout --foreground -s KILL 4h bochs -q -f bochsrc &>screen.txt || true
  cat serial.txt
  grep -q '^exit status 0' serial.txt || fail "the emulated run failed; see $PWD/bochs.log too"
)
