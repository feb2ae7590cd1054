"""The command as `python -m covey.client`."""

from covey.client import main

main()
