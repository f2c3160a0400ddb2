"""The bench hook: the reference beside a finite-element peer."""
