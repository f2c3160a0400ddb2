// Node loads this before a compiled program, and it takes away the native ways to suspend.
// Async functions need no guard: the tests resume coroutines without returning to the event loop.
"use strict";

function refuse() {
	require("fs").writeSync(2, "the program uses JavaScript's generators, threads or other contexts\n");
	process.exit(1);
}

for (const example of [function* () {}, async function* () {}]) {
	const generator = Object.getPrototypeOf(example).prototype;
	generator.next = generator.throw = generator.return = refuse;
}

// A new context would have generators of its own.
const vm = require("vm");
vm.createContext = vm.runInNewContext = vm.Script.prototype.runInNewContext = refuse;
require("worker_threads").Worker = refuse;

// Another process would work uncounted.
const processes = require("child_process");
processes.spawnSync = processes.execSync = processes.execFileSync = refuse;
processes.ChildProcess.prototype.spawn = process.binding = refuse;
