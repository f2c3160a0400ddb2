package utest;

enum Assertation {
	Success(pos:Null<haxe.PosInfos>);
	Failure(message:String, pos:Null<haxe.PosInfos>);
	Warning(message:String);
	Ignore(reason:String);
}
