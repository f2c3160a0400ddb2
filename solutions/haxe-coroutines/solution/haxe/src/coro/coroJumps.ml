(*
	Shortens the way between states. A jump sets the frame's state and goes round the dispatching loop, so one to a short
	state is replaced with a copy of that state's code. States that nothing leads to any more are dropped.

	This runs after hoisting, when no variable that a state declares is used by another.
*)

open Type
open CoroStates

(* In nodes of the tree. Together these bound how much each jump can add. *)
let short_size = 60
let max_depth = 3

let is_short e =
	let rec count size e = if size > short_size then size else begin
		let size = ref (size + 1) in
		Type.iter (fun e -> size := count !size e) e;
		!size
	end in
	count 0 e <= short_size

(* Only jumps that end a state are followed. Any other could be within a `try`, or a loop of the state's own. *)
let rec shorten frame code_of depth e =
	let loop = shorten frame code_of depth in
	let rec map_last el = match el with
		| [] -> []
		| [e] -> [loop e]
		| e :: el -> e :: map_last el
	in
	match CoroFrame.jump_target frame e,e.eexpr with
	| Some id,_ when depth < max_depth && is_short (code_of id) ->
		shorten frame code_of (depth + 1) (Texpr.duplicate_tvars Texpr.e_identity (code_of id))
	| Some _,_ -> e
	| _,TBlock el -> {e with eexpr = TBlock (map_last el)}
	| _,TIf(e1,e2,eo) -> {e with eexpr = TIf(e1,loop e2,Option.map loop eo)}
	| _ -> e

let thread frame states bodies =
	let states = Array.of_list states in
	let codes = Hashtbl.create 0 in
	List.iter (fun (state,e) -> Hashtbl.add codes state.id e) bodies;
	let code_of id = Hashtbl.find codes (resolve states.(id)).id in
	let reached = Hashtbl.create 0 in
	let pending = Stack.create() in
	let rec scan e = match CoroFrame.named_state frame e with
		| Some id -> Stack.push id pending
		| None -> Type.iter scan e
	in
	Stack.push 0 pending;
	while not (Stack.is_empty pending) do
		let id = (resolve states.(Stack.pop pending)).id in
		if not (Hashtbl.mem reached id) then begin
			Hashtbl.add reached id (shorten frame code_of 0 (code_of id));
			scan (Hashtbl.find reached id)
		end
	done;
	List.filter_map (fun (state,_) -> Option.map (fun e -> state,e) (Hashtbl.find_opt reached state.id)) bodies
