"""Tasks that are graded in place: one workspace lasts through solving and testing."""
