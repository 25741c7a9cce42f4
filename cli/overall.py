

def run(**flags):
    raise NotImplementedError
