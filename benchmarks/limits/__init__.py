"""`trials` has a trial for each row of docs/limits.md, and `runner` runs and reports them."""
