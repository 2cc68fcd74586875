"""Launch mcubes-gpu from a checkout: the same command as `mcubes-gpu`."""

from mcubes_gpu.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
