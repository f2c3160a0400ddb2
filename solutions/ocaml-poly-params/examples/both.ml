let both (show : 'a. 'a list -> string) = show [ 1; 2 ] ^ show [ "x" ]
let () = print_endline (both (fun items -> string_of_int (List.length items)))
