"""The Data page: how the sheet was read, and the chemist's say in that."""
