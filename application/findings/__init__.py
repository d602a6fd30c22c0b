"""Reading, reviewing and recording findings, and the report on a case."""
