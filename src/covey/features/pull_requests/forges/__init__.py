"""The forges that host pull requests, behind one interface."""
