EXTRA_DIST += tests/html/Sampler.java tests/html/drive.cjs
