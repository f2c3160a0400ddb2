// Usage: node work.js SIZE SALT. What Work.hx does, with JavaScript's own generators.
"use strict";

const MODULUS = 9973;

function feed(generator, salt) {
	let step = generator.next();
	while (!step.done) step = generator.next(salt++ % MODULUS);
	return step.value;
}

function* ask() {
	return yield;
}

function* scramble(value) {
	return (value * 31 + 7) % MODULUS;
}

function* descend(depth, value) {
	if (depth === 0) return value % 16 === 0 ? yield* ask() : value;
	return yield* scramble(yield* descend(depth - 1, value + 1));
}

function* calls(size, salt) {
	let sum = 0;
	for (let i = 0; i < size >> 2; i++) sum = (sum + (yield* descend(3, i + salt))) % MODULUS;
	return sum;
}

function* resumptions(size) {
	let sum = 0;
	for (let i = 0; i < size; i++) {
		try {
			sum = (sum * 3 + (yield)) % MODULUS;
		} catch {
			sum = 0;
		}
	}
	return sum;
}

function generators(size, salt) {
	function* source() {
		for (let i = 0; i < size; i++) yield i + salt;
	}
	function* kept() {
		for (const value of source()) if (value % 3 !== 0) yield value * 2;
	}
	let sum = 0;
	for (const value of kept()) sum = (sum * 3 + value) % MODULUS;
	return sum;
}

// A task waits by yielding a function, which is handed the function that wakes it.
function tasks(size, salt) {
	const ready = [], buffer = [], senders = [], receivers = [];
	let result;

	function wake(task, value) {
		ready.push(() => {
			const step = task.next(value);
			if (!step.done) step.value((next) => wake(task, next));
		});
	}
	function* send(value) {
		if (receivers.length > 0) receivers.shift()(value);
		else if (buffer.length < 2) buffer.push(value);
		else yield (resume) => senders.push({ value, resume });
	}
	function* receive() {
		if (senders.length > 0) {
			const sender = senders.shift();
			buffer.push(sender.value);
			sender.resume();
		}
		return buffer.length > 0 ? buffer.shift() : yield (resume) => receivers.push(resume);
	}
	function* produce(producer) {
		for (let i = 0; i < size >> 2; i++) {
			yield* send(i * producer + salt);
			if (i % 4 === 0) yield (resume) => resume();
		}
	}
	function* consume() {
		for (let producer = 0; producer < 4; producer++) wake(produce(producer));
		let sum = 0;
		for (let i = 0; i < (size >> 2) * 4; i++) sum = (sum * 3 + (yield* receive())) % MODULUS;
		result = sum;
	}

	wake(consume());
	while (ready.length > 0) ready.shift()();
	return result;
}

const [size, salt] = process.argv.slice(2).map(Number);
const results = [feed(calls(size, salt), salt), feed(resumptions(size), salt), generators(size, salt), tasks(size >> 2, salt)];
console.log(results.join(" "));
