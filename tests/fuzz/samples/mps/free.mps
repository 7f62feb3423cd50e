*SENSE:Maximize
NAME
OBJNAME profit
ROWS
 N profit
 L a_long_row_name
 E b
COLUMNS
 x profit 1e308 a_long_row_name 1
 y b 1 a_long_row_name -2
 z b 1
RHS
 b 1e30
RANGES
 a_long_row_name 1e308
BOUNDS
 BV x
 LI y -3
 UI y 3
 FR z
 LO z -Infinity
 PL z
ENDATA
