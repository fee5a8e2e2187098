// Each macro and procedure keeps every register but its result.

#include "isa/masm/sources.hpp"

namespace backframe::isa::masm {

const std::string_view kEmu8086Library = R"asm(
putc macro character
        push ax
        mov  al, character
        mov  ah, 0Eh
        int  10h
        pop  ax
endm

; Prints the zero-terminated string at area:SI, and leaves SI past it.
??print_from macro area
        local more, done
        push ax
more:   mov  al, area:[si]
        inc  si
        test al, al
        jz   done
        mov  ah, 0Eh
        int  10h
        jmp  more
done:   pop  ax
endm

print macro text:vararg
        local string, past
        push si
        mov  si, offset string
        ??print_from cs
        pop  si
        jmp  past
string  db   text, 0
past:
endm

printn macro text:vararg
    ifb <text>
        print 13, 10
    else
        print text, 13, 10
    endif
endm

gotoxy macro column, row
        push ax bx dx
        mov  ah, 2
        mov  dh, row
        mov  dl, column
        mov  bh, 0
        int  10h
        pop  dx bx ax
endm

??cursor_shape macro shape
        push ax cx
        mov  cx, shape
        mov  ah, 1
        int  10h
        pop  cx ax
endm

cursoroff macro
        ??cursor_shape 2000h
endm

cursoron macro
        ??cursor_shape 0607h
endm

; The DEFINE_ macros may stand anywhere, since control jumps over what they define.
??begin macro routine
        jmp  ??past_&routine
routine proc near
endm

??finish macro routine
        ret
routine endp
??past_&routine:
endm

; Prints the zero-terminated string at DS:SI.
define_print_string macro
        ??begin print_string
        push si
        ??print_from ds
        pop  si
        ??finish print_string
endm

; Prints the zero-terminated string that follows the call.
define_pthis macro
        ??begin pthis
        push bp
        mov  bp, sp
        xchg si, [bp+2]
        ??print_from cs
        xchg si, [bp+2]
        pop  bp
        ??finish pthis
endm

; Reads a key into AX, and jumps at Enter or the end of input.
??read_key macro at_end
        mov  ah, 0
        int  16h
        cmp  al, 13
        je   at_end
        cmp  al, 1Ah
        je   at_end
endm

; Reads a line into the DX bytes at DS:DI, and ends it with a zero.
define_get_string macro
        ??begin get_string
        push ax bx
        xor  bx, bx
        test dx, dx
        jz   full
key:    ??read_key entered
        lea  bx, [bx+1]
        cmp  bx, dx
        lea  bx, [bx-1]
        jae  key
        mov  [bx+di], al
        inc  bx
        putc al
        jmp  key
entered: mov byte ptr [bx+di], 0
full:   pop  bx ax
        ??finish get_string
endm

define_clear_screen macro
        ??begin clear_screen
        push ax bx cx dx
        mov  ax, 0600h
        mov  bh, 7
        xor  cx, cx
        mov  dx, 184Fh
        int  10h
        gotoxy 0, 0
        pop  dx cx bx ax
        ??finish clear_screen
endm

; Reads a signed number into CX. Other keys are ignored, as are digits that would make it too large.
define_scan_num macro
        ??begin scan_num
        push ax bx dx si
        xor  cx, cx
        mov  si, 1
key:    ??read_key entered
        mov  bl, al
        cmp  al, '-'
        jne  digit
        mov  si, -1
        jmp  shown
digit:  sub  al, '0'
        cmp  al, 9
        ja   key
        cbw
        push ax
        mov  ax, 10
        mul  cx
        pop  dx
        jc   key
        add  ax, dx
        jc   key
        mov  cx, ax
shown:  putc bl
        jmp  key
entered: mov ax, cx
        imul si
        mov  cx, ax
        pop  si dx bx ax
        ??finish scan_num
endm

??print_unsigned macro
        push ax bx cx dx
        mov  bx, 10
        xor  cx, cx
divide: xor  dx, dx
        div  bx
        push dx
        inc  cx
        test ax, ax
        jnz  divide
digit:  pop  ax
        add  ax, 0E30h
        int  10h
        loop digit
        pop  dx cx bx ax
endm

; Prints AX as a signed number.
define_print_num macro
        ??begin print_num
        push ax
        test ax, ax
        jns  positive
        putc '-'
        neg  ax
positive: ??print_unsigned
        pop  ax
        ??finish print_num
endm

define_print_num_uns macro
        ??begin print_num_uns
        ??print_unsigned
        ??finish print_num_uns
endm
)asm";

}  // namespace backframe::isa::masm
