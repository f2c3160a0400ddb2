package utest;

@:keepSub
#if !macro
@:autoBuild(utest.TestBuilder.build())
#end
interface ITest {}
