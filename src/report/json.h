// What the JSON reports share, on top of Jansson.
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <jansson.h>

// null for NULL. Bytes that are not UTF-8 become question marks.
json_t *json_text(const char *text);
// null unless it is finite.
json_t *json_measure(double value);
json_t *json_texts(const struct strvec *texts);
// Writes the document to a file, or to standard output for "-", and releases it.
bool json_save(json_t *document, const char *path, struct error *error);
