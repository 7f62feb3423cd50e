NAME          EXAMPLE
OBJSENSE
    MAX
ROWS
 N  COST
 L  LIMIT 1
 G  FLOOR
 E  BALANCE
 N  SPARE
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    X ONE     COST               1.0   LIMIT 1            1.0
    MARKER    'MARKER'                 'INTEND'
    Y         COST             2.0D0   BALANCE           -1.0
    Y         FLOOR              3.0
    Z         BALANCE            1.0   SPARE              1.0
RHS
    RHS       LIMIT 1            4.0   COST              -7.0
RANGES
    RNG       BALANCE           -2.5
BOUNDS
 UP BND       X ONE              4.0
 MI BND       Y
 FX BND       Z                  1.0
ENDATA
