package utest.ui;

import utest.ui.common.HeaderDisplayMode;

/** Takes the settings that the suites make. `Runner` prints in one format whatever they are. **/
class Report {
	public var displayHeader:HeaderDisplayMode;
	public var displaySuccessResults:SuccessResultsDisplayMode;

	function new() {}

	public static function create(runner:Runner):Report {
		return new Report();
	}
}
