"""What callers other than the owner may do, and what the owner has allowed for good."""
