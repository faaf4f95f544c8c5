breakpath_tests(support)
