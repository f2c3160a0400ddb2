touch /done
