"""Keeping the ledger in step with a CRM in Notion and a sheet of tickets."""
