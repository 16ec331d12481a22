"""The controller: makes a run of each EvaluationRun, and keeps its status true."""
