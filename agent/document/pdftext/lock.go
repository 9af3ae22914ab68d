package pdftext

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"slices"
)

// A lock decrypts a file that opens without a password, as many statements and manuals do. The algorithms
// are those of the standard security handler, in section 7.6 of ISO 32000-2.
type lock struct {
	key   []byte
	isAES bool
}

// emptyPassword is the empty password as the standard pads it.
const emptyPassword = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"

// unlock returns nil for a file that is not encrypted.
func unlock(trailer value) (*lock, error) {
	dict := trailer.key("Encrypt")
	if dict.isNull() {
		return nil, nil
	}
	method := dict.key("CF").key(dict.key("StmF").text).key("CFM").text
	l := &lock{isAES: method == "AESV2" || method == "AESV3"}
	if dict.key("R").number >= 5 {
		l.key = longKey(dict)
	} else {
		l.key = shortKey(dict, trailer.key("ID").first().text)
	}
	if l.key == nil || dict.key("Filter").text != "Standard" {
		return nil, ErrLocked
	}
	return l, nil
}

// shortKey is the key of revisions 2 to 4, or nil if the file needs a password.
func shortKey(dict value, id string) []byte {
	revision := dict.key("R").number
	size := min(max(int(dict.key("Length").number)/8, 5), md5.Size)
	input := binary.LittleEndian.AppendUint32([]byte(emptyPassword+dict.key("O").text), uint32(int64(dict.key("P").number)))
	input = append(input, id...)
	if revision == 4 {
		size = md5.Size
		if dict.key("EncryptMetadata").text == "false" {
			input = append(input, 0xff, 0xff, 0xff, 0xff)
		}
	}
	sum := md5.Sum(input)
	for i := 0; i < 50 && revision >= 3; i++ {
		sum = md5.Sum(sum[:size])
	}
	key := sum[:size]

	proof, rounds := []byte(emptyPassword), 1
	if revision >= 3 {
		hash := md5.Sum([]byte(emptyPassword + id))
		proof, rounds = hash[:], 20
	}
	for round := range rounds {
		roundKey := slices.Clone(key)
		for i := range roundKey {
			roundKey[i] ^= byte(round)
		}
		proof = withRC4(roundKey, proof)
	}
	if !bytes.HasPrefix([]byte(dict.key("U").text), proof) {
		return nil
	}
	return key
}

// longKey is the key of revisions 5 and 6, or nil if the file needs a password.
func longKey(dict value) []byte {
	user, wrapped := []byte(dict.key("U").text), []byte(dict.key("UE").text)
	isRevision6 := dict.key("R").number >= 6
	if len(user) < 48 || len(wrapped) < 32 || !bytes.Equal(saltedHash(user[32:40], isRevision6), user[:32]) {
		return nil
	}
	return withoutAES(saltedHash(user[40:48], isRevision6), make([]byte, aes.BlockSize), wrapped[:32])
}

// saltedHash is the hash of the empty password.
func saltedHash(salt []byte, isRevision6 bool) []byte {
	sum := sha256.Sum256(salt)
	hash := sum[:]
	for round, last := 0, 0; isRevision6 && (round < 64 || last > round-32); round++ {
		block, _ := aes.NewCipher(hash[:16]) // that is a valid size
		encrypted := bytes.Repeat(hash, 64)
		cipher.NewCBCEncrypter(block, hash[16:32]).CryptBlocks(encrypted, encrypted)
		choice := 0
		for _, b := range encrypted[:16] {
			choice += int(b)
		}
		next := sha256.New()
		switch choice % 3 {
		case 1:
			next = sha512.New384()
		case 2:
			next = sha512.New()
		}
		next.Write(encrypted)
		hash, last = next.Sum(nil), int(encrypted[len(encrypted)-1])
	}
	return hash[:32]
}

// keyOf is the key of one object.
func (l *lock) keyOf(d definition) []byte {
	if len(l.key) == 32 {
		return l.key
	}
	input := append(slices.Clone(l.key), byte(d.number), byte(d.number>>8), byte(d.number>>16), byte(d.generation), byte(d.generation>>8))
	if l.isAES {
		input = append(input, "sAlT"...)
	}
	sum := md5.Sum(input)
	return sum[:min(len(l.key)+5, md5.Size)]
}

// decrypt decrypts the strings and the stream in an object.
func (l *lock) decrypt(v *value, key []byte) {
	if v.kind == stringKind {
		v.text = string(l.decrypted([]byte(v.text), key))
	}
	if v.stream != nil {
		v.stream = l.decrypted(v.stream, key)
	}
	for i := range v.items {
		l.decrypt(&v.items[i], key)
	}
}

func (l *lock) decrypted(data, key []byte) []byte {
	if !l.isAES {
		return withRC4(key, data)
	}
	if len(data) < 2*aes.BlockSize {
		return nil
	}
	plain := withoutAES(key, data[:aes.BlockSize], data[aes.BlockSize:len(data)-len(data)%aes.BlockSize])
	if len(plain) == 0 {
		return nil
	}
	padding := min(int(plain[len(plain)-1]), aes.BlockSize)
	return plain[:len(plain)-padding]
}

func withRC4(key, data []byte) []byte {
	stream, _ := rc4.NewCipher(key) // every key here has a valid size
	result := make([]byte, len(data))
	stream.XORKeyStream(result, data)
	return result
}

// withoutAES decrypts whole blocks. It returns nil for a key of the wrong size.
func withoutAES(key, iv, data []byte) []byte {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil
	}
	plain := make([]byte, len(data))
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(plain, data)
	return plain
}
