add_test(NAME Readme.QuotesTheReportAsPrinted COMMAND "${CMAKE_CURRENT_LIST_DIR}/readme.sh" $<TARGET_FILE:parity>)
