"""What the tests of the page share: Chromium, and ways to drive the page as a person would."""
