// LLVM reads each field of a bitstream through two calls that can fail, which is much of the time that it
// takes to read bitcode or a precompiled header. This reads a plain record in one go, and leaves the others
// to LLVM.
#include "bridge.h"
#include "replace.h"

#include "llvm/Bitstream/BitstreamReader.h"

using namespace llvm;

namespace {

// Once `failed` is set, what it reads means nothing.
class FieldReader {
public:
  explicit FieldReader(const BitstreamCursor &cursor)
      : position(cursor.GetCurrentBitNo()), bytes(cursor.getBitcodeBytes()) {}

  uint64_t position;
  bool failed = false;

  // `width` is at most 32.
  LLVM_ATTRIBUTE_ALWAYS_INLINE uint64_t fixed(unsigned width) {
    if (position / 8 + 8 > bytes.size()) {
      failed = true;
      return 0;
    }
    uint64_t word = support::endian::read64le(bytes.data() + position / 8) >> position % 8;
    position += width;
    return word & ((uint64_t(1) << width) - 1);
  }

  // `width` is 2 to 32. The highest bit of each chunk says that another follows.
  LLVM_ATTRIBUTE_ALWAYS_INLINE uint64_t variable(unsigned width) {
    uint64_t value = 0, more = uint64_t(1) << (width - 1);
    for (unsigned shift = 0; shift < 64; shift += width - 1) {
      uint64_t chunk = fixed(width);
      value |= (chunk & (more - 1)) << shift;
      if (chunk < more)
        return value;
    }
    failed = true;
    return 0;
  }

  // A code or a length, of which LLVM takes at most 32 bits.
  uint64_t shortNumber() {
    uint64_t start = position, value = variable(6);
    failed |= position - start > 6 * 6 || value > 8 * bytes.size();
    return failed ? 0 : value;
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE uint64_t field(const BitCodeAbbrevOp &form) {
    if (form.isLiteral())
      return form.getLiteralValue();
    if (form.getEncoding() == BitCodeAbbrevOp::Char6)
      return BitCodeAbbrevOp::DecodeChar6(fixed(6));
    if (form.getEncoding() == BitCodeAbbrevOp::Fixed)
      return fixed(form.getEncodingData());
    if (form.getEncoding() == BitCodeAbbrevOp::VBR && form.getEncodingData() > 1)
      return variable(form.getEncodingData());
    failed = true;
    return 0;
  }

private:
  ArrayRef<uint8_t> bytes;
};

// These two return the record's code.
unsigned readUnabbreviated(FieldReader &reader, SmallVectorImpl<uint64_t> &values) {
  unsigned code = reader.shortNumber();
  for (uint64_t left = reader.shortNumber(); left > 0 && !reader.failed; --left)
    values.push_back(reader.variable(6));
  return code;
}

unsigned readAbbreviated(FieldReader &reader, const BitCodeAbbrev &forms, SmallVectorImpl<uint64_t> &values) {
  unsigned count = forms.getNumOperandInfos(), code = reader.field(forms.getOperandInfo(0));
  for (unsigned index = 1; index < count && !reader.failed; ++index) {
    const BitCodeAbbrevOp &form = forms.getOperandInfo(index);
    if (index + 2 != count || form.isLiteral() || form.getEncoding() != BitCodeAbbrevOp::Array) {
      values.push_back(reader.field(form));
      continue;
    }
    const BitCodeAbbrevOp &element = forms.getOperandInfo(++index);
    reader.failed |= element.isLiteral() || element.getEncoding() == BitCodeAbbrevOp::Array ||
                     element.getEncoding() == BitCodeAbbrevOp::Blob;
    for (uint64_t left = reader.shortNumber(); left > 0 && !reader.failed; --left)
      values.push_back(reader.field(element));
  }
  return code;
}

} // namespace

using ReadRecord = Expected<unsigned>(BitstreamCursor *, unsigned, SmallVectorImpl<uint64_t> &, StringRef *);
WAVESMITH_REPLACE(ReadRecord,
                  "_ZN4llvm15BitstreamCursor10readRecordEjRNS_15SmallVectorImplImEEPNS_9StringRefE",
                  llvmReadRecord, readRecord);

Expected<unsigned> readRecord(BitstreamCursor *cursor, unsigned abbreviation,
                              SmallVectorImpl<uint64_t> &values, StringRef *blob) {
  // So `--no-reuse` checks this against LLVM's own.
  if (!wavesmith::remembersAnswers)
    return llvmReadRecord(cursor, abbreviation, values, blob);
  FieldReader reader(*cursor);
  size_t sizeBefore = values.size();
  unsigned code = 0;
  if (abbreviation == bitc::UNABBREV_RECORD)
    code = readUnabbreviated(reader, values);
  else if (Expected<const BitCodeAbbrev *> forms = cursor->getAbbrev(abbreviation))
    code = readAbbreviated(reader, **forms, values);
  else
    return forms.takeError();
  if (reader.failed) {
    values.truncate(sizeBefore);
    return llvmReadRecord(cursor, abbreviation, values, blob);
  }
  if (Error error = cursor->JumpToBit(reader.position))
    return error;
  return code;
}
