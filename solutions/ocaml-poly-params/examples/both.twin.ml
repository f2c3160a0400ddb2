type show = { show : 'a. 'a list -> string }
let both { show } = show [ 1; 2 ] ^ show [ "x" ]
let () = print_endline (both { show = (fun items -> string_of_int (List.length items)) })
