NAME          example
 XU x         r
 XL a_long_name  s  1.5
 UL y
 LL gone
 BS y
ENDATA
