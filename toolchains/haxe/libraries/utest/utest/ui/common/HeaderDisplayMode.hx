package utest.ui.common;

enum HeaderDisplayMode {
	AlwaysShowHeader;
}

enum SuccessResultsDisplayMode {
	NeverShowSuccessResults;
}
