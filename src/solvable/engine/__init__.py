"""Docker and Podman behind one interface: containers, images and resource meters."""
