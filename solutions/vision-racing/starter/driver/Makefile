driver: driver.py
	install -m 755 driver.py driver
