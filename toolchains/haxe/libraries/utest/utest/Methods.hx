package utest;

/** The test methods of a class, and its `setup`, by name. **/
typedef Methods = haxe.ds.StringMap<Async->Void>;
