"""The panels that take the keyboard from the panes: lists, forms, cards, the board, a diff and mail."""
