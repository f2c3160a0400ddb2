package utest;

/** The test methods of a class, and those that run around them, in the order of their declarations. **/
typedef Methods = Array<{name:String, run:Async->Void}>;
