// Runs a batch's kernels. Its one argument names a file of words that holds, for each kernel:
//   lanes, output words, the word that fills the output, blocks
//   for each block: its length in words, then its words
// The outputs go to standard output, one after another.
#pragma once

extern "C" {
void* fopen(const char*, const char*);
unsigned long fread(void*, unsigned long, unsigned long, void*);
long write(int, const void*, unsigned long);
void* malloc(unsigned long);
[[noreturn]] void abort();
}

namespace lab {

// The memory behind one of a kernel's parameters. It takes that parameter's type.
struct Block {
    unsigned* words;
    template <class T> operator T&() const { return *reinterpret_cast<T*>(words); }
};

// A block that holds texels. It takes its parameter's type of texture.
struct Texture {
    Block block;
    unsigned width, count;
    template <class T, metal::access A> operator metal::texture2d<T, A>() const {
        return {reinterpret_cast<const metal::vec<T, 4>*>(block.words), width, count};
    }
};

// Stores what a fragment shader returned as one texel of the output.
template <class Colour> void draw(Block output, unsigned pixel, const Colour& colour) {
    reinterpret_cast<metal::uint4*>(output.words)[pixel] = as_type<metal::uint4>(colour);
}

// Runs one lane, or one pixel of a fragment shader. Block 0 is the output.
using Lane = void (*)(const Block*, unsigned);

// It is public and writable, so no pass can inline a lane into the loop below or mix two lanes.
extern Lane lanes[];

inline unsigned* read(void* file, unsigned long count) {
    auto words = static_cast<unsigned*>(malloc(4 * count));
    if (fread(words, 4, count, file) != count) abort();
    return words;
}

} // namespace lab

int main(int, char** arguments) {
    void* file = fopen(arguments[1], "rb");
    if (!file) abort();
    for (lab::Lane* lane = lab::lanes; *lane; lane++) {
        const unsigned* header = lab::read(file, 4);
        const unsigned lanes = header[0], length = header[1], fill = header[2], count = header[3];
        auto blocks = static_cast<lab::Block*>(malloc(sizeof(lab::Block) * (count + 1)));
        auto output = blocks[0].words = static_cast<unsigned*>(malloc(4ul * length));
        for (unsigned i = 0; i < length; i++) output[i] = fill;
        for (unsigned i = 1; i <= count; i++) {
            blocks[i].words = lab::read(file, *lab::read(file, 1));
        }
        for (unsigned i = 0; i < lanes; i++) (*lane)(blocks, i);
        if (write(1, output, 4ul * length) != 4l * length) abort();
    }
}
