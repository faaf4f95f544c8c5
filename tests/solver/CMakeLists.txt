breakpath_tests(solver breakpath_solver ${Z3_LIBRARY})
