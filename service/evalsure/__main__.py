"""`python -m evalsure`."""

from evalsure.cli import main

if __name__ == "__main__":
    main()
