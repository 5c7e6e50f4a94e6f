EXTRA_DIST += \
	tests/heap/Bustle.java \
	tests/heap/FindGraph.java \
	tests/heap/Graph.java \
	tests/heap/Locks.java \
	tests/heap/Scenes.java \
	tests/heap/Sites.java \
	tests/heap/support.py
