// The program that the wrapper runs when its cache does not know the installed cards.
#include "gpu/listing.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    struct arena arena = {0};
    struct strbuf listing = strbuf_new(&arena);
    bool settled = listing_write(&listing);
    fputs(listing.text, stdout);
    arena_release(&arena);
    return settled ? EXIT_SUCCESS : EXIT_FAILURE;
}
