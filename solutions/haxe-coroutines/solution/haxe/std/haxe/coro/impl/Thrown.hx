package haxe.coro.impl;

import haxe.Exception;
import haxe.ValueException;

@:noCompletion
final class Thrown {
	/**
		What to throw so that a catch sees `error` as it was first thrown. Targets that
		can throw any value do not take off the wrapper that a catch has put around it.
	**/
	public static function original(error:Exception):Any {
		return error is ValueException && !(error.native is Exception) ? error.native : error;
	}
}
