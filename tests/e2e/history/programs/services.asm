; Uses what a recording's meaning rests on: files, the clock, the timer, the keyboard and the screen.
; Everything that it learns goes into `digest`, which it prints.
        org  100h
ask     macro vector, function, first, second
        mov  ax, function
        mov  cx, first
        mov  dx, second
        int  vector
        call learn
        endm

        ask  21h, 251Ch, 0, <offset tick>
        ask  21h, 3C00h, 0, <offset path>
        mov  bx, ax
        ask  21h, 4000h, 4, <offset path>
        ask  21h, 4200h, 0, 1
        ask  21h, 3F00h, 9, <offset buffer>
        ask  21h, 3E00h, 0, 0
        ask  21h, 4100h, 0, <offset path>
        ask  21h, 3D00h, 0, <offset path>
        ask  21h, 2A00h, 0, 0
        ask  21h, 0B00h, 0, 0
        ask  21h, 0800h, 0, 0
        ask  16h, 0, 0, 0
        ask  10h, 0300h, 0, 0
        mov  si, 12000
again:  ask  21h, 2C00h, 0, 0
        dec  si
        jnz  again
        mov  cx, 4
digit:  rol  digest, 4
        mov  dl, byte ptr digest
        and  dl, 15
        add  dl, 'a'
        mov  ah, 2
        int  21h
        loop digit
        ret

learn:  adc  digest, ax
        add  digest, cx
        xor  digest, dx
        rol  digest, 1
        ret

tick:   inc  cs:digest
        iret

digest  dw   0
path    db   'note', 0
buffer  db   9 dup (0)
