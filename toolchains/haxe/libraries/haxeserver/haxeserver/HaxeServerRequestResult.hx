package haxeserver;

typedef HaxeServerRequestResult = {
	var hasError:Bool;
	var prints:Array<String>;
	var stdout:String;
	var stderr:String;
}
