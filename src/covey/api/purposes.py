"""The headings under which `covey help` lists the commands."""

from enum import Enum


class Purpose(Enum):
    """Something that a person wants to do. Help has the headings in this order."""

    DIRECTING = "Start agents and give them work"
    WATCHING = "See what is going on"
    DECIDING = "Answer what waits for you"
    LANDING = "Review changes and land them"
    BACKLOG = "Work through a backlog"
    TYPING = "Run commands and type in panes"
    ARRANGING = "Arrange panes, tabs and workspaces"
    COOPERATING = "Let agents work together"
    SHOWING = "Show or ask the person something"
    CODE = "Look things up in the code"
    REACHING = "Reach other machines, phones and terminals"
    SETTING_UP = "Set up Covey and look after it"
