// A compiler that does nothing, so that only the cost of reaching it is timed.
int main(void) { return 0; }
