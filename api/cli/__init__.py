"""The `caseledger` command."""
