#include "tune/bare/buffer.h"

#include "base/file.h"
#include "tune/random.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_HEADER = 4096 };

static const char npy_magic[] = "\x93NUMPY";

// After the magic come two bytes of version, the header's length, and a Python dictionary.
static bool read_npy_header(int fd, const struct call_argument *buffer, uint64_t *offset,
                            struct error *error) {
    char header[MOST_HEADER + 1] = {0};
    if (read(fd, header, MOST_HEADER) < 12 || memcmp(header, npy_magic, strlen(npy_magic)) != 0)
        return error_set(error, "%s is not a NumPy file", buffer->file);
    size_t start = header[6] == 1 ? 10 : 12;
    uint32_t length = 0;
    memcpy(&length, header + 8, start - 8);
    *offset = start + length;
    if (*offset < MOST_HEADER) header[*offset] = '\0';
    const char *found = strstr(header + start, "'descr': '");
    const char *kind = found ? found + strlen("'descr': '") : "";
    const struct number_type *type = buffer->buffer;
    if (strlen(kind) < 4 || !strchr("<|", kind[0]) || kind[1] != type->letter ||
        kind[2] != (char)('0' + type->size) || kind[3] != '\'')
        return error_set(error, "%s holds elements of NumPy's type \"%.*s\", which is not %s",
                         buffer->file, (int)strcspn(kind, "'"), kind, type->name);
    return true;
}

bool buffer_measure(struct call_argument *buffer, uint64_t *offset, struct error *error) {
    struct stat status;
    int fd = open(buffer->file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return error_errno(error, "cannot read %s", buffer->file);
    *offset = 0;
    bool ok = (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) ||
              error_set(error, "%s is not a regular file", buffer->file);
    ok =
        ok && (!text_ends_with(buffer->file, ".npy") || read_npy_header(fd, buffer, offset, error));
    close(fd);
    if (!ok) return false;
    uint64_t size = (uint64_t)status.st_size - *offset;
    if ((uint64_t)status.st_size <= *offset || size % buffer->buffer->size)
        return error_set(error, "%s does not hold a whole number of %s elements", buffer->file,
                         buffer->buffer->name);
    if (!buffer->count) buffer->count = size / buffer->buffer->size;
    return size / buffer->buffer->size <= buffer->count ||
           error_set(error, "%s holds %" PRIu64 " elements, more than the buffer's %" PRIu64,
                     buffer->file, size / buffer->buffer->size, buffer->count);
}

static bool fill_from_file(struct call_argument buffer, uint64_t first, size_t count, char *bytes,
                           struct error *error) {
    uint64_t offset = 0;
    size_t size = buffer.buffer->size;
    buffer.count = 0;
    memset(bytes, 0, count * size);
    if (!buffer_measure(&buffer, &offset, error)) return false;
    if (first >= buffer.count) return true;
    if (count > buffer.count - first) count = buffer.count - first;
    int fd = open(buffer.file, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return error_errno(error, "cannot read %s", buffer.file);
    bool ok = (lseek(fd, (off_t)(offset + first * size), SEEK_SET) >= 0 &&
               fd_read_all(fd, bytes, count * size)) ||
              error_errno(error, "cannot read %s", buffer.file);
    close(fd);
    return ok;
}

static uint64_t random_element(const struct call_argument *buffer, uint64_t draw) {
    double low = number_value(buffer->value);
    double fraction = random_fraction(draw);
    if (buffer->buffer->element != ELEMENT_EXACT)
        return number_bits(
            number_real(low * (1 - fraction) + number_value(buffer->high) * fraction),
            buffer->buffer);
    uint64_t least = (uint64_t)buffer->value.whole;
    return least + draw % ((uint64_t)buffer->high.whole - least);
}

// The usual case, and several times faster than the general one.
static void fill_random_floats(const struct call_argument *buffer, uint64_t place, size_t count,
                               char *bytes) {
    double low = number_value(buffer->value);
    double width = number_value(buffer->high) - low;
    for (size_t i = 0; i < count; i++) {
        float value = (float)(low + width * random_fraction(random_at(place + i)));
        memcpy(bytes + i * sizeof value, &value, sizeof value);
    }
}

bool buffer_fill(const struct call_argument *buffer, uint64_t seed, uint64_t first, size_t count,
                 char *bytes, struct error *error) {
    size_t size = buffer->buffer->size;
    uint64_t place = random_at(seed) + first;
    if (buffer->file) return fill_from_file(*buffer, first, count, bytes, error);
    if (buffer->random && buffer->buffer->element == ELEMENT_F32) {
        fill_random_floats(buffer, place, count, bytes);
        return true;
    }
    uint64_t bits = number_bits(buffer->value, buffer->buffer);
    for (size_t i = 0; i < count; i++) {
        if (buffer->random) bits = random_element(buffer, random_at(place + i));
        memcpy(bytes + i * size, &bits, size);
    }
    return true;
}
