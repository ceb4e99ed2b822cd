#include "replay/protocol.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct header {
    uint32_t kind, size;
};

void message_add(struct strbuf *out, enum message_kind kind, const void *head, size_t head_size,
                 const void *tail, size_t tail_size) {
    struct header header = {kind, (uint32_t)(head_size + tail_size)};
    strbuf_add_bytes(out, &header, sizeof header);
    strbuf_add_bytes(out, head, head_size);
    strbuf_add_bytes(out, tail, tail_size);
}

void message_add_text(struct strbuf *out, enum message_kind kind, const char *text) {
    message_add(out, kind, text, strlen(text), NULL, 0);
}

bool message_take(struct arena *arena, struct strbuf *in, struct message *message) {
    struct header header;
    if (in->length < sizeof header) return false;
    memcpy(&header, in->text, sizeof header);
    if (in->length - sizeof header < header.size) return false;
    *message = (struct message){header.kind, header.size,
                                arena_copy(arena, in->text + sizeof header, header.size)};
    in->text += sizeof header + header.size;
    in->length -= sizeof header + header.size;
    return true;
}

bool message_send(int socket, enum message_kind kind, const void *bytes, size_t size) {
    struct arena arena = {0};
    struct strbuf out = strbuf_new(&arena);
    message_add(&out, kind, bytes, size, NULL, 0);
    // The other side may have crashed, which must not raise SIGPIPE here.
    bool sent =
        TEMP_FAILURE_RETRY(send(socket, out.text, out.length, MSG_NOSIGNAL)) == (ssize_t)out.length;
    arena_release(&arena);
    return sent;
}

bool message_receive(struct arena *arena, int socket, struct message *message) {
    struct header header;
    if (!fd_read_all(socket, &header, sizeof header)) return false;
    *message =
        (struct message){header.kind, header.size, arena_alloc(arena, (size_t)header.size + 1, 1)};
    return fd_read_all(socket, message->bytes, header.size);
}

int run_socket(const char *directory, bool listening) {
    // A socket's path is limited to about 100 bytes, so it is named through a descriptor.
    int parent = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0) return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", parent);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const struct sockaddr *generic = (const struct sockaddr *)&address;
    if (fd >= 0 && (listening ? bind(fd, generic, sizeof address) || listen(fd, 8)
                              : connect(fd, generic, sizeof address))) {
        close(fd);
        fd = -1;
    }
    close(parent);
    return fd;
}
