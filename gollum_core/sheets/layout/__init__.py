"""Where the table stands in a grid: titles, header rows, two halves, joint result columns."""
