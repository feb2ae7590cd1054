"""Who may do what: callers, the policy, the approval queue, agents' dialogs and the activity record."""
