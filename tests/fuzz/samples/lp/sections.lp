\ Problem name: example
Maximize
 profit: 3 x + 2y - 1e308 z[-1,2] + x + 4
Subject To
 wood: x + y + 1 <= 4
 2 <= x - 1e308 y <= 6
 \* a comment *\
 hours: -x + 2.5e-1 z[-1,2] => -1
 w = 2
Bounds
 -inf <= x <= 3
 y free
 z[-1,2] >= -Infinity
 w = 2
General
 y
Binary
 w
End
