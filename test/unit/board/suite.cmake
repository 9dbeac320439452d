taffo_add_unit_test(board TaffoBoard)
